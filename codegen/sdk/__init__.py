"""Generates an SDK: the models of a folder of event schemas, and their bindings to the runtime."""
