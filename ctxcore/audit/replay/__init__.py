"""Replays a chat under other settings and habits. docs/tune.md has the method.

`outline` reduces a chat's requests to a few stretches, and `engine` walks them under one
`policy`. `scenarios` lists what `tune` and the audit compare, and `results` runs them all.
"""
