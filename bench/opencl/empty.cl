// Does nothing, so that the launch is all that is timed.
__kernel void empty() {}
