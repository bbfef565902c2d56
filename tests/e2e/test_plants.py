"""Plants on the server, and how jobs pin them."""

from calls import CART, park, park_cost, plan, refused, run, source, watch
from harness import PLANTS, api

FASTER = CART.replace("gain: 1", "gain: 2")


def add(server, text):
    return server.plants.AddPlant(api.AddPlantRequest(file=source(text, "cart.yaml")))


def listed(server, **fields):
    """The name and revision of everything in every page."""
    request = api.ListPlantsRequest(**fields)
    while True:
        page = server.plants.ListPlants(request)
        assert 0 < len(page.plants) <= (request.page_size or 100)
        yield from [(plant.name, plant.revision) for plant in page.plants]
        request.page_token = page.next_page_token
        if not request.page_token:
            return


def test_builtin_plants_are_seeded_once(server):
    files = sorted(PLANTS.glob("*.yaml"), key=lambda file: file.stem)
    server.stop()
    server.start()
    assert list(listed(server, page_size=4)) == [(file.stem, 1) for file in files]
    plant = server.plants.GetPlant(api.GetPlantRequest(name=files[0].stem))
    assert plant.builtin and plant.file.content == files[0].read_bytes()


def test_a_restart_undoes_no_change_to_a_builtin_plant(server):
    server.plants.DeletePlant(api.DeletePlantRequest(name="lander"))
    add(server, CART.replace("cart", "cartpole"))
    server.stop()
    plants = dict(listed(server.start()))
    assert "lander" not in plants and plants["cartpole"] == 2


def test_adding_a_name_again_makes_a_revision(server):
    first = add(server, CART)
    assert (first.revision, first.builtin, first.owner) == (1, False, "admin")
    assert [(each.name, each.value) for each in first.parameters] == [("gain", 1)]
    assert add(server, FASTER).revision == 2
    assert server.plants.GetPlant(api.GetPlantRequest(name="cart", revision=1)) == first
    assert list(listed(server, name="cart", page_size=1)) == [("cart", 2), ("cart", 1)]

    task = park(plant=None)
    assert run(server, plan(task)).plans[0].cost == park_cost(gain=2)
    task.plant.CopyFrom(api.PlantChoice(name="cart", revision=1))
    assert run(server, plan(task)).plans[0].cost == park_cost(gain=1)


def test_a_revision_number_is_never_used_again(server):
    add(server, CART)
    add(server, FASTER)
    server.plants.DeletePlant(api.DeletePlantRequest(name="cart", revision=2))
    assert list(listed(server, name="cart")) == [("cart", 1)]
    with refused("NOT_FOUND", "PLANT_NOT_FOUND", plant="cart", revision="2"):
        server.plants.GetPlant(api.GetPlantRequest(name="cart", revision=2))
    server.plants.DeletePlant(api.DeletePlantRequest(name="cart"))
    with refused("NOT_FOUND", "PLANT_NOT_FOUND"):
        server.plants.DeletePlant(api.DeletePlantRequest(name="cart"))
    assert add(server, CART).revision == 3


def test_a_bad_plant_is_refused_with_its_place(shared_server):
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", file="cart.yaml", line="5", key="dynamics.x"):
        add(shared_server, CART.replace("gain*u", "gain*w"))


def test_a_file_serves_its_own_request_only(server):
    add(server, CART)
    assert run(server, plan(park(plant=FASTER))).plans[0].cost == park_cost(gain=2)
    assert run(server, plan(park(plant=None))).plans[0].cost == park_cost(gain=1)


def test_a_job_keeps_the_plant_that_it_was_started_with(start_server):
    idle = start_server(workers=0)
    add(idle, CART)
    request = plan(park(plant=None), request_id="once")
    job = idle.jobs.StartJob(request)
    add(idle, FASTER)
    idle.plants.DeletePlant(api.DeletePlantRequest(name="cart"))
    assert idle.jobs.StartJob(request) == job
    idle.stop()

    server = start_server(data=idle.data)
    seen = watch(server, job)
    assert (seen.job.plant, seen.job.plant_revision, seen.plans[0].cost) == ("cart", 1, park_cost(gain=1))
    again = server.jobs.GetJob(api.GetJobRequest(id=job.id, include_request=True)).request
    again.ClearField("request_id")
    assert run(server, again).plans[0].cost == park_cost(gain=1)
