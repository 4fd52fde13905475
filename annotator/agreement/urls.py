from django.urls import converters, path, register_converter

from annotator.agreement import views


class _Signed(converters.IntConverter):
    regex = "-?[0-9]{1,9}"


register_converter(_Signed, "category")

urlpatterns = [
    path("projects/<int:project_id>/agreement/", views.report, name="agreement"),
    path("projects/<int:project_id>/agreement/rounds/", views.counted_rounds, name="counted_rounds"),
    path(
        "projects/<int:project_id>/agreement/<int:layer_id>/<category:one>/<category:other>/",
        views.confused,
        name="confused",
    ),
    path("projects/<int:project_id>/statistics/", views.statistics, name="statistics"),
]
