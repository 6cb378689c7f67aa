// Command generate writes package ecs's numbered mappers, filters and queries into the current directory.
//
//   - Change a mapper: maps.tmpl. Change a filter or a query: queries.tmpl.
//   - Write the files again: go generate ./ecs.
package main
