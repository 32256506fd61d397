from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def doubt_numbers(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Nothing recorded whether a file gave a post its number, so assume that none did."""
    posts = apps.get_model("campaigns", "Post").objects.using(schema_editor.connection.alias)
    posts.filter(key__regex=r"^[1-9][0-9]*$").update(is_numbered=True)


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0006_goals"),
    ]

    operations = [
        migrations.AddField(
            model_name="post",
            name="is_numbered",
            field=models.BooleanField(db_default=False, help_text="Its key may be in no file."),
        ),
        migrations.RunPython(doubt_numbers, migrations.RunPython.noop),
    ]
