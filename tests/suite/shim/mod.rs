mod batches;
mod conformance;
mod endings;
mod environment;
mod evidence;
mod expectations;
mod selection;
