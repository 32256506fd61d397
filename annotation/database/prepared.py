"""Querysets that are compiled once. Building and compiling one costs ten times running it."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, TypeVarTuple
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet, UUIDField
from django.db.models.query import get_related_populators

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")

_UUID: "UUIDField[UUID, UUID]" = UUIDField()


def prepared(
    build: Callable[[*Arguments], QuerySet[Any, Row]],
) -> Callable[[*Arguments], list[Row]]:
    """Make a function that returns a queryset into one that returns its rows.

    `build` is called once, with stand-ins, so it may only pass its arguments to lookups. They can
    be numbers, text or UUIDs. The queryset gives models, or is a flat `values_list`.
    """

    @cache
    def statement(count: int) -> _Statement:
        slots: Any = map(_Slot, range(count))
        return _Statement(build(*slots))

    @wraps(build)
    def rows(*arguments: *Arguments) -> list[Row]:
        return statement(len(arguments)).run(arguments)

    return rows


class _Slot(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._compiler = compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = compiler.as_sql()
        columns = [column for column, _sql, _alias in compiler.select]
        self._converters = compiler.get_converters(columns)
        self._model = None if queryset.query.values_select else queryset.model
        if self._model:
            assert compiler.klass_info
            self._own = [columns[n].target.attname for n in compiler.klass_info["select_fields"]]
            self._related = get_related_populators(  # type: ignore[call-arg]
                compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
            )

    def run(self, arguments: tuple[object, ...]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        given: list[Any] = [
            _UUID.get_db_prep_value(each, connection) if isinstance(each, UUID) else each
            for each in arguments
        ]
        parameters = [given[p.place] if isinstance(p, _Slot) else p for p in self._parameters]
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.execute(self._sql, parameters)
            rows = cursor.fetchall()
        return list(map(self._made_of, self._compiler.apply_converters(rows, self._converters)))

    def _made_of(self, row: Any) -> Any:
        if self._model is None:
            return row[0]
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._own, row[: len(self._own)])
        for related in self._related:
            related.populate(row, instance)
        return instance
