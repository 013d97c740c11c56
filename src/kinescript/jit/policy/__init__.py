"""Tiering policy: which regions are compiled, and when.

`controller` is what a player talks to, and it gives each region an `entry`. The entries share a `heat` profile and a
compile `queue`. The tiers always agree, so no decision here can change a result, and any may depend on timing.
"""
