"""The command line: parse, call the library, print.

Commands import the library inside their bodies, so that `diglot --help` stays quick.
"""
