"""What a config may say (`schema`, `data`, `models`), and how one is read and checked (`parsing`).

A key's docstring is its help. scripts/config_reference.py puts all of it in docs/config.md, and
`init` and `--help` show its first paragraph.
"""
