"""The everyday suite's figures, on pictures and curves whose answers are known."""
import unittest

import numpy as np

from everyday_figures import Point, Reference, sooner, sooner_along


class Figures(unittest.TestCase):
    def setUp(self):
        self.chance = np.random.default_rng(1)
        self.reference = Reference(self.grey(0.04), self.grey(0.04))

    def grey(self, noise, level=1):
        return self.chance.normal(level, noise, (200, 200, 3))

    def test_error_leaves_out_the_noise_of_the_reference(self):
        slope = 2 / 9  # of v / (v + 2) at 1
        self.assertAlmostEqual(self.reference.error_of(self.grey(0.02)) / slope, 0.02, delta=0.001)

    def test_bias_counts_and_noise_is_not_unlike(self):
        self.assertAlmostEqual(self.reference.error_of(self.grey(0, 2)), 1 / 2 - 1 / 3, delta=0.001)
        self.assertAlmostEqual(self.reference.unlikeness_of(self.grey(0, 2)), 0.5, delta=0.01)
        self.assertLess(self.reference.unlikeness_of(self.grey(0.1)), 0.01)

    def test_half_the_error_in_half_the_time_is_eight_times_sooner(self):
        self.assertAlmostEqual(sooner(Point(64, 1, 0.01), Point(64, 2, 0.02)), 8)
        self.assertIsNone(sooner(Point(64, 1, 0), Point(64, 2, 0.02)))

    def test_curves_are_compared_where_both_reach(self):
        quick, slow = [Point(4, 1, 0.04), Point(64, 16, 0.01)], [Point(4, 3, 0.08), Point(64, 48, 0.02)]
        self.assertAlmostEqual(sooner_along(quick, slow), 48 / 4)
        self.assertAlmostEqual(sooner_along(slow, quick), 4 / 48)
        self.assertAlmostEqual(sooner_along(quick[1:], slow), 48 / 16)


if __name__ == "__main__":
    unittest.main()
