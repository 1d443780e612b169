"""Agent chains: the graph, the state of a run, its ledger and what it writes.

An agent does the thinking.
"""
