// Package promises holds the tests that compare a build of colorgo with the release. The same searches
// must give the same exit codes and JSON fields, and all that the release stored or built must still open.
//
// The tests need both binaries, so .ci/promises runs them.
package promises
