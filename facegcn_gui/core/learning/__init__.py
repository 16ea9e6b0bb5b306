"""Learn a lab's own conventions from the points that people have placed, and give them to other scans."""
