"""Transitions: how things enter and leave.

A thing in transition is recorded as it is at rest, in a scope with a TRANSITION command, whose resource is a `Cue`. So
layout, `bounds` and morphs never see the transition. `resolve` rewrites those scopes in the finished list.
"""
