from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.accounts.access import access_site_admin
from annotation.forms import errors_shown_on
from annotation.jobs.models import Run
from annotation.jobs.status import run_status
from annotation.trained.actions import start_training
from annotation.trained.forms import TrainingForm
from annotation.trained.models import TrainedModel


def model_list(request: HttpRequest) -> HttpResponse:
    access_site_admin(request)
    models = [
        (model, run_status(model.run) if model.run and not model.ready else None)
        for model in TrainedModel.objects.select_related("run")
    ]
    live = any(status and status.active for _, status in models)
    context = {"models": models, "live": live, "has_samples": any(m.is_sample for m, _ in models)}
    return render(request, "trained/list.html", context)


def train(request: HttpRequest) -> HttpResponse:
    access_site_admin(request)
    form = TrainingForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_shown_on(form):
            start_training(
                name=form.cleaned_data["name"],
                corpus=form.cleaned_data["corpus"],
                settings=form.settings(),
            )
            return redirect("models")
    return render(request, "trained/train.html", {"form": form})


@require_POST
def steer_training(request: HttpRequest, name: str, action: Callable[[Run], None]) -> HttpResponse:
    access_site_admin(request)
    action(get_object_or_404(Run, trainedmodel__name=name))
    return redirect("models")
