"""The reader against full-frame RapidOCR and tesseract, on the same recorded frames.

Usage: python -m bench.reading [--split tune] [--alone]
"""

import argparse
import os
import re
import resource
import subprocess
import time
from collections import Counter, defaultdict

import cv2

from bench.recording import SITTINGS, frames_of
from deskstream.streams.capture.reading.ocr import Ocr

EVERY = 8
"""Readers with no memory get every eighth frame, since each frame costs them the same."""
OURS, COLD, RAPID = "deskstream", "deskstream, empty cache", "RapidOCR, tuned"


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def found_in(text, words):
    tokens, joined = Counter(re.findall("[A-Za-z0-9]+", text)), text.replace(" ", "")
    return sum(
        min(count, tokens[word] if word.isascii() else joined.count(word))
        for word, count in Counter(words).items()
    )


def rapidocr():
    from rapidocr import RapidOCR

    engine = RapidOCR(
        params={
            "Global.use_cls": False,
            "Global.log_level": "error",
            "Det.limit_side_len": 64,
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
    return lambda pixels, _: "\n".join(engine(pixels).txts or ())


def tesseract(pixels, sitting):
    gray = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    gray = 255 - gray if sitting.theme == "dark" else gray
    gray = cv2.resize(
        gray, None, fx=2 / sitting.scale, fy=2 / sitting.scale, interpolation=cv2.INTER_CUBIC
    )
    language = "eng" if sitting.language == "en" else "chi_sim+eng"
    command = ["tesseract", "-", "-", "-l", language, "--psm", "11", "-c", "tessedit_do_invert=0"]
    picture, env = cv2.imencode(".pgm", gray)[1].tobytes(), os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(
        command, input=picture, env=env, capture_output=True, check=True
    ).stdout.decode()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", default="held-aside", choices=("tune", "held-aside"))
    parser.add_argument("--alone", action="store_true", help="leave out the other readers")
    options = parser.parse_args()
    warm, cold = Ocr(), Ocr()

    def ours(pixels, _, ocr=warm):
        return "\n".join(line.text for line in ocr.read(pixels))

    readers = {OURS: ours}
    if not options.alone:
        readers |= {COLD: lambda pixels, _: cold.forget() or ours(pixels, _, cold)}
        readers |= {RAPID: rapidocr(), "tesseract": tesseract}
    totals = defaultdict(Counter)
    for sitting in SITTINGS:
        warm.forget()
        for number, (file, kind, words) in enumerate(frames_of(sitting, options.split)):
            pixels = cv2.imread(str(file))
            for name, read in readers.items():
                if name == OURS or number % EVERY == EVERY // 2:
                    began, text = cpu_seconds(), read(pixels, sitting)
                    counts = {"cpu": cpu_seconds() - began, "frames": 1, "words": len(words)}
                    counts["found"] = found_in(text, words)
                    for group in "all", sitting.language, kind, f"{sitting.width} px":
                        totals[group, name].update(counts)
    print(f"{'':<10}{'':<26}frames  CPU s a frame  recall  RapidOCR's CPU over it")
    for (group, name), total in sorted(totals.items(), key=lambda item: item[0][0]):
        cost, rapid = total["cpu"] / total["frames"], totals.get((group, RAPID))
        ratio = f"{rapid['cpu'] / rapid['frames'] / cost:.1f}×" if rapid else ""
        recall = total["found"] / total["words"]
        print(f"{group:<10}{name:<26}{total['frames']:>6}{cost:>15.3f}{recall:>8.1%}  {ratio}")


if __name__ == "__main__":
    main()
