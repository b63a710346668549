"""Turns logs into bills. This package is private: `prices`, `totals` and `tables` are its face."""
