"""A program that dims the monitors, and prints the corners of what is dragged out on them."""

import ctypes
import json
import sys
from typing import Any

CLICK_PIXELS = 5


def main(monitors: list[list[int]]) -> None:
    import tkinter

    if sys.platform == "win32":  # the same pixels as capture's, on every monitor
        ctypes.windll.user32.SetProcessDpiAwarenessContext(ctypes.c_void_p(-4))
    root = tkinter.Tk()
    root.withdraw()
    canvases: list[tkinter.Canvas] = []
    start: list[int] = []

    def press(event: Any) -> None:
        start[:] = event.x_root, event.y_root

    def drag(event: Any) -> None:
        for canvas, (left, top, _, _) in zip(canvases, monitors, strict=True):
            if start:
                x, y = start
                canvas.coords("box", x - left, y - top, event.x_root - left, event.y_root - top)

    def release(event: Any) -> None:
        if not start:
            return
        left, right = sorted((start[0], event.x_root))
        top, bottom = sorted((start[1], event.y_root))
        if min(right - left, bottom - top) < CLICK_PIXELS:
            right, bottom = left, top
        print(left, top, right, bottom)
        root.destroy()

    for left, top, right, bottom in monitors:
        sheet = tkinter.Toplevel(root)
        sheet.title("deskstream region")
        sheet.overrideredirect(True)
        sheet.geometry(f"{right - left}x{bottom - top}+{left}+{top}")
        sheet.attributes("-topmost", True)
        sheet.attributes("-alpha", 0.3)
        canvas = tkinter.Canvas(sheet, background="black", cursor="crosshair", highlightthickness=0)
        canvas.create_rectangle(0, 0, 0, 0, fill="white", tags="box")
        canvas.pack(fill="both", expand=True)
        canvases.append(canvas)
    root.bind_all("<ButtonPress-1>", press)
    root.bind_all("<B1-Motion>", drag)
    root.bind_all("<ButtonRelease-1>", release)
    # The right button is the second on macOS, and the third elsewhere.
    for giving_up in ("<Escape>", "<ButtonRelease-2>", "<ButtonRelease-3>"):
        root.bind_all(giving_up, lambda _: root.destroy())
    canvases[0].bind("<Expose>", lambda _: canvases[0].focus_force())
    root.mainloop()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
