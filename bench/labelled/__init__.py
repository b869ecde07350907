"""Focus logs of invented people, model-labelled: a model wrote the scripts that they grow from.

`tune/` may be read and fitted to. `held-aside/` is for scoring only, so leave it unread.
"""
