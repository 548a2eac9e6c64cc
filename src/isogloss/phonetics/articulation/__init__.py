"""HMMs whose states are bundles of overlapping articulatory features, after Deng and Sun (1994)."""
