"""Estimating an HMM: `counting` from tags, `baum_welch` from raw text. `fitting` chooses."""
