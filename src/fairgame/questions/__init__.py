"""The questions that a designer asks. Each returns tables and findings."""
