"""`referee doctor`: finding out, by trying, what each sandbox guarantees on this machine."""
