"""The use cases, as plain functions of a `Context`, in modules named for what they do.

`facade.DossierService` offers them to async callers.
"""
