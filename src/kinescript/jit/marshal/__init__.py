"""Marshalling: moving values between Python objects and the slots that native code works on.

locations, run_fields  name the places outside a region that it reads and writes
boundary               generates the functions that read a variant's inputs and write back its outputs
codec, packed          convert one value, and one array
handles                keeps the objects that stay in Python
pools, logs            hold what native code allocates, and apply what it adds to the run
callbacks              lets native code call a memoised Python function
"""
