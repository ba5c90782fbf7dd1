// Package migrations builds the database: collections, rules and indexes.
//
// A new migration is a file here, which stands alone. At a release those files move into
// a package of their own, and a checksum in the tests keeps them as they are.
package migrations

import (
	_ "github.com/chatkeep/chatkeep/migrations/release1" // registers its migrations
	_ "github.com/chatkeep/chatkeep/migrations/release2" // the same
)
