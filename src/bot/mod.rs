//! Git and the forges.
