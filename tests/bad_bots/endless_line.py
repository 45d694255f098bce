import os

for _ in range(5000):
    os.write(1, b"x" * 65536)
