// Package release2 holds the migrations of release 2.
// It is frozen: a change here would reach fresh installs alone.
package release2
