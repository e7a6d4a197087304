"""Annotated data. Start at `reading` or `writing`.

`formats` picks a reader, and every reader gives a `Table` whose columns have no meaning yet.
`columns` finds the words and the tags among them, and `cells` makes sentences of those.
Writing goes the other way: from `contents` to `column_writers` or `record_writers`.
"""
