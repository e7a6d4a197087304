"""Scores, with the mistakes behind them. Start at `comparing`."""
