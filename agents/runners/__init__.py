"""Two ways to drive the same stages: one process, or Faust on Kafka."""
