// Package realsystems tests undos on real Tryton and real Gitea, with the shipped templates. Each test acts through the
// guard's API and is judged by the server's own records. The tests have the build tag `external`, and need
// .ci/install.d/tryton.sh and .ci/install.d/gitea.sh.
package realsystems
