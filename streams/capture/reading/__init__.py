"""Reads the text and the controls of a frame."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reports to its maker unless it finds this
