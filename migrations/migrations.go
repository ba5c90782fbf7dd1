// Package migrations builds the database: collections, rules and indexes.
//
// The files here are not released yet, and each stands alone. At a release they move into
// a package of their own, as release1 did, and a checksum in the tests keeps them as they are.
package migrations

import _ "github.com/chatkeep/chatkeep/migrations/release1" // registers its migrations
