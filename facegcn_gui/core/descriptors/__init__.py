"""The distances, contours, areas and curvatures that PLS matching measures on a face."""
