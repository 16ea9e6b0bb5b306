"""The 3D view: the mesh, what is drawn over it, and the mouse."""
