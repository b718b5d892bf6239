"""The report's section on strategy, which joins `tournament`, `choices` and `restrict`."""
