"""Moving in and out.

`detection` picks a reader for each source, a reader turns its source into `items`, a `Plan` keeps
those that are new, and the `Importer` commits the plan as one operation. `wording` has
every line that its report can show.
"""
