"""Reads logs of plays, kept by people or by other simulators, into arrays. Knows no rule file.

`reading.read_plays` is the entry. `sources` opens a file as columns, `headers` and `log_layout` infer what each column
holds, `sides`, `people`, `duels` and `opponents` resolve the layouts that they are named for, and `plausibility` doubts
the reading of a table. `wide_format` or `long_format` parses one `GameRecord` a game, and `assembly` turns the records
into `Plays`. `bgstats` and `bgg` make records of those two exports, and the `json_` modules make columns of any other
JSON. A simulator's rows take a vectorised path through `simulated`.
"""
