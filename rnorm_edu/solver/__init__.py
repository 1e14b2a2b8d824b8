"""Minimum R-norm fits by column generation. Start at :mod:`rnorm_edu.solver.search`."""
