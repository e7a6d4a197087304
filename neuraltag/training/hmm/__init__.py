"""Estimating an HMM: `counting` from tags, `tables` from the config, `baum_welch` from raw text."""
