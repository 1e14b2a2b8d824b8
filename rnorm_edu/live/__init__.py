"""Figures that the reader drags. Python computes the optima and a still, and a script draws."""

from .figures import beat_the_solver, cut_a_cap, pull_the_string, turn_the_cube

__all__ = ["beat_the_solver", "cut_a_cap", "pull_the_string", "turn_the_cube"]
