"""Sunlight that is scattered once in the air (Nishita and others, 1993), with the constants of Blender's sky.

Lengths are in kilometres and wavelengths in nanometres. Light is summed at the same wavelengths, and rays at the same
places, as in Cycles: near the horizon those choices show."""
from dataclasses import dataclass

import numpy as np

EARTH, TOP = 6360.0, 6420.0
ROWS, COLUMNS, STEPS = 128, 256, 32
AZIMUTHS = 17  # apart from the phase functions, the sky changes slowly round the horizon
DUST_ANISOTROPY = 0.76

WAVELENGTHS, BAND = np.linspace(380, 780, 21, retstep=True)


def bell(peak: float, below: float, above: float) -> np.ndarray:
    return np.exp(-0.5 * ((WAVELENGTHS - peak) / np.where(WAVELENGTHS < peak, below, above)) ** 2)


# Of air, dust and ozone at their densest. Ozone's is a fit of its Chappuis band.
SCATTERING = np.array([0.0542482 * (380 / WAVELENGTHS) ** 4, np.full_like(WAVELENGTHS, 0.02)])
EXTINCTION = np.array([SCATTERING[0], 1.11 * SCATTERING[1], 0.0018 * bell(592, 42, 42) + 0.0008 * bell(590, 78, 92)])

# The CIE 1931 observer, as Wyman, Sloan and Shirley fit it (2013).
OBSERVER = np.array([1.056 * bell(599.8, 37.9, 31) + 0.362 * bell(442, 16, 26.7) - 0.065 * bell(501.1, 20.4, 26.2),
                     0.821 * bell(568.8, 46.9, 40.5) + 0.286 * bell(530.9, 16.3, 31.1),
                     1.217 * bell(437, 11.8, 36) + 0.681 * bell(459, 26, 13.8)])
XYZ_TO_RGB = np.array([(3.240481, -1.537152, -0.498536), (-0.969255, 1.87599, 0.041556),
                       (0.055647, -0.204041, 1.057311)])

# The colour of each band of sunlight above the air, by Planck's law at 5778 K.
SUNLIGHT = (XYZ_TO_RGB @ OBSERVER * BAND * 8.086e15 / WAVELENGTHS ** 5 / np.expm1(2490.1 / WAVELENGTHS)).T


def densities(radius: np.ndarray) -> np.ndarray:
    """The result has one more axis, for air, dust and ozone."""
    height = np.maximum(radius - EARTH, 0)
    return np.stack([np.exp(-height / 8), np.exp(-height / 1.2), np.maximum(1 - abs(height - 25) / 15, 0)], -1)


def way_out(radius: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """The length of a ray to the top of the air. `rise` is its unit direction times its start."""
    return np.sqrt(rise ** 2 + TOP ** 2 - radius ** 2) - rise


def radius_along(radius: np.ndarray, rise: np.ndarray, length: np.ndarray) -> np.ndarray:
    return np.sqrt(radius ** 2 + length * (2 * rise + length))


def columns_to_space(radius: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """The densities summed along rays, by Gauss-Laguerre quadrature."""
    places, weights = np.polynomial.laguerre.laggauss(8)
    unit = way_out(radius, rise) / 25
    return unit[..., None] * sum(weight * np.exp(place) * densities(radius_along(radius, rise, place * unit))
                                 for place, weight in zip(places, weights))


def phases(cosine: np.ndarray) -> np.ndarray:
    """The phase functions of air (Rayleigh) and of dust (Cornette and Shanks)."""
    g = DUST_ANISOTROPY
    rayleigh = 3 / (16 * np.pi) * (1 + cosine ** 2)
    return np.array([rayleigh, rayleigh * 2 * (1 - g * g) / (2 + g * g) / (1 + g * g - 2 * g * cosine) ** 1.5])


@dataclass(frozen=True)
class Atmosphere:
    altitude: float
    amounts: tuple[float, float, float]  # of air, dust and ozone

    def sunlight(self, elevation: float) -> np.ndarray:
        """The irradiance from a sun at this height, which in Blender ozone does not dim."""
        radius = np.array(EARTH + self.altitude)
        columns = columns_to_space(radius, radius * np.sin(max(elevation, 0))) * self.amounts
        return np.exp(-columns[:2] @ EXTINCTION[:2]) @ SUNLIGHT

    def table(self, sun_elevation: float) -> np.ndarray:
        """The table that node_tabulated_sky() reads, with rows from the top."""
        elevations = np.pi / 2 * (1 + 0.5 / ROWS) * (np.arange(ROWS)[::-1, None] / ROWS) ** 2

        def toward_sun(turns: np.ndarray) -> np.ndarray:
            return (np.sin(elevations) * np.sin(sun_elevation) -
                    np.cos(elevations) * np.cos(sun_elevation) * np.cos(np.pi * turns))

        few, many = np.linspace(0, 1, AZIMUTHS), np.arange(COLUMNS) / COLUMNS
        widen = np.array([np.interp(many, few, one) for one in np.eye(AZIMUTHS)]).T
        scattered = widen @ self.scattered(np.sin(elevations), toward_sun(few), np.sin(sun_elevation))
        return (scattered * phases(toward_sun(many))[..., None]).sum(axis=0)

    def scattered(self, upward: np.ndarray, sunward: np.ndarray, sun_upward: float) -> np.ndarray:
        """The colours that air and dust send along lines of sight with these cosines, without phase functions."""
        eye = np.array(EARTH + self.altitude)
        step = way_out(eye, eye * upward) / STEPS
        behind, total = np.zeros(3), np.zeros((2, *sunward.shape, len(WAVELENGTHS)))
        for length in np.multiply.outer(np.arange(STEPS) + 0.5, step):
            radius, rise = radius_along(eye, eye * upward, length), eye * sun_upward + length * sunward
            here = densities(radius) * step[..., None]
            behind = behind + here
            arriving = np.exp(-((behind + columns_to_space(radius, rise)) * self.amounts) @ EXTINCTION)
            arriving[(sun_upward < 0) & (radius ** 2 - rise ** 2 <= EARTH ** 2)] = 0
            total += np.moveaxis(here * self.amounts, -1, 0)[:2, ..., None] * arriving
        return total * SCATTERING[:, None, None] @ SUNLIGHT
