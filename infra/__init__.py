"""Settings, and the clients of Kafka, ClickHouse and the model."""
