"""Whole tasks, with a script for each contestant that plays the agent.

A script may use the case's statement and the replies so far. The right answer serves it only to recognise what a reply
shows, as an agent would: which hit to open, which hunk belongs where, and when to stop.
"""
