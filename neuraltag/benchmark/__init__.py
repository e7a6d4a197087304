"""Several models and seeds on one corpus, and which of their differences are real."""
