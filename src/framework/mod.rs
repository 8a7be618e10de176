//! Lists, selects and follows the cases of each test framework.
