// Package records tests what an undo does to a record, through the public API. Each test judges the business system's
// own records first, and then what the guard says about them.
//
// The system is a small one in memory, whose traits a test chooses. Its connector, testdata/crm.yaml, uses only keys
// that the first release had, and a test sets any others that it needs. testdata/released holds that release's
// templates unedited, because files made from them must be safe as they are.
package records
