"""What a script keeps from frame to frame, and who may write into it."""
