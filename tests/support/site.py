from benchmarks import site
from tests.support.files import csv_bytes


class Site(site.Site):
    """It soon gives up on a silent worker."""

    def __init__(self, folder, **options):
        super().__init__(folder, **{"REJOINDER_WORKER_TIMEOUT": "3"} | options)

    def signed_in(self, name, password):
        client = self.client()
        client.get("/sign-in/")
        csrf = {"X-CSRFToken": client.cookies["rejoinder_csrf"]}
        client.post("/sign-in/", data={"username": name, "password": password}, headers=csrf)
        return client

    def start_training(self, admin, pairs, *, epochs):
        form = {"name": "m", "system": "erm-25", "size": "tiny", "seed": 0, "recipe": "balanced"}
        corpus = {"corpus": ("c.csv", csv_bytes([("post", "response"), *pairs]))}
        site.import_files(admin, "/train-model/", form | {"epochs": epochs}, corpus)
