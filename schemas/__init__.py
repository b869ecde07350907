"""The structs of every event and result. No I/O."""
