"""What tests, benchmarks and tools share: models, generators of cases, and oracles."""
