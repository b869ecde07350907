"""Scene memory: what each frame shows, found among known scenes before it is worked out."""
