"""One module per use case. Each function takes a `Context`; `facade.DossierService` offers them to async callers."""
